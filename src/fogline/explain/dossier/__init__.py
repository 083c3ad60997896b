"""What one player's games say about them, as tables and in sentences."""

from fogline.explain.dossier.profiles import Dossier, Profile, SelfReview

__all__ = ["Dossier", "Profile", "SelfReview"]
