"""Measure the docs finder on checkouts of public repositories: python -m benchmarks.docs_finder MODE CHECKOUT...

draw   prints findings drawn at random, each with its lines, to be read against the code
seed   renames and removes things that the docs name, and counts how many of those the finder reports
time   times the finder on 2,000 and on 20,000 of the checkouts' files, by CPU time
"""
