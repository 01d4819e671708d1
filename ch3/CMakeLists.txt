add_chapter(ch3 ch2)
