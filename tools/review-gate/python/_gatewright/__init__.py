"""review-gate's eyes inside pytest. This package observes and reports, and review-gate decides.

The program carries these files and writes them to a scratch folder for each run, so there is nothing to install. They
use the standard library alone, and must work on whichever Python and pytest a project has.
"""
