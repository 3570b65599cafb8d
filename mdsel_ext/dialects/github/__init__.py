"""The syntax of GitHub Flavored Markdown. `parsing/github/` has the code that makes a page from it."""
