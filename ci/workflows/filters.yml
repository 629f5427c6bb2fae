cli: ["src/app/cli/**", "tests/cli/**"]
status: ["src/app/status/**", "tests/status/**"]
docs: ["docs/**", "*.md"]
