# A pull request runs only the tests that it can reach, and scores the coverage of its changed lines. The merge queue and
# the default branch run every test, and check that the selection would have missed none. The default branch also
# records what each test uses, and does so each night too, to take in new releases of packages.
