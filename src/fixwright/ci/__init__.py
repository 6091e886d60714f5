"""The one reader of workflows. It turns a job into checks, and the setup that they need.

`failed.py` reads a job that failed, and `usual.py` the jobs that judge any pull request. Both find the job's leg
(`jobs.py`), list its steps (`steps.py`), and sort them into setup and checks (`recipe.py`).
"""
