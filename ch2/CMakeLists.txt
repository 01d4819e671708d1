add_chapter(ch2 ch1)
