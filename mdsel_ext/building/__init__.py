"""`mdsel build`: a site's own host, run in a process of its own."""
