EXTRA_DIST += %D%/section.py %D%/functions.c %D%/messages.c
