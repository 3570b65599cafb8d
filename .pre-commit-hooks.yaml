- id: mdsel-check
  name: mdsel check
  description: Verify embeds and stored selectors, in an environment of the hook's own.
  entry: mdsel check -f text
  language: python
  # Pages are parsed with the site's extensions, and most sites take theirs from Material.
  additional_dependencies: [mkdocs-material]
  # Any file can be a snippet, and an edit of one page can break an embed in another.
  always_run: true
  pass_filenames: false
