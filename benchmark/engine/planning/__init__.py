"""Turns a study into contests, their contenders and their jobs."""
