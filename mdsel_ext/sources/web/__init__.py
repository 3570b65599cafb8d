"""Reading a deployed site by its URL: fetching and caching its files, and finding its pages."""
