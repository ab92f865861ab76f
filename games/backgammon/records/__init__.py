"""Backgammon's file formats: `.mat`, and GNU Backgammon's SGF."""
