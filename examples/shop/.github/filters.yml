app: ["shop/**", "features/**"]
docs: ["docs/**", "*.md"]
