"""Predicting the labels that the tables of other games come with."""
