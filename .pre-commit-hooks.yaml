- id: mdsel-check
  name: mdsel check
  description: Verify embeds and stored selectors.
  entry: mdsel check -f text
  language: python
  # Any file can be a snippet, and an edit of one page can break an embed in another.
  always_run: true
  pass_filenames: false
