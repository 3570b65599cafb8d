"""Comparing a site before and after a change that has not been written, to refuse or report what it would damage."""
