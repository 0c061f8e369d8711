"""Removes what a helpdesk or a mail program wrapped around what someone wrote."""
