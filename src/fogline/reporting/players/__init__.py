"""The pages about one player: as an opponent, and as the owner of the replays."""

from fogline.explain.dossier import Dossier, SelfReview
from fogline.explain.dossier.dossiers import Scope
from fogline.reporting.page import Page
from fogline.reporting.players.dossier import dossier_page
from fogline.reporting.players.self_review import self_review_page


def profile_page(profile: Dossier | SelfReview, scope: Scope) -> Page:
    """`scope` is the one that the profile was compiled with."""
    if isinstance(profile, Dossier):
        return dossier_page(profile, scope)
    return self_review_page(profile, scope)
