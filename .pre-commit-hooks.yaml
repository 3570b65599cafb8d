- id: mdsel-check
  name: mdsel check
  description: Verify that every embed in the docs still finds its content. The hook runs in its own environment.
  entry: mdsel check -f text
  language: python
  # Pages are parsed with the site's extensions, and Material installs the ones that most sites use.
  additional_dependencies: [mkdocs-material]
  # Always check the whole site: any file can be a snippet, and editing one page can break an embed in another.
  always_run: true
  pass_filenames: false
