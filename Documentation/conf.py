# SPDX-License-Identifier: GPL-2.0
"""Sphinx settings for the manual and the man pages."""

project: str = "memprof"
highlight_language: str = "none"
html_show_copyright: bool = False
