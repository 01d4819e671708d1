add_chapter(ch4 ch3)
