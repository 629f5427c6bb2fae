# A push to the default branch records what each test uses. A pull request runs only the tests that it can reach, and
# scores the coverage of its changed lines. Each night the whole suite checks that nothing was wrongly skipped.
