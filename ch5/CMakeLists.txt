add_chapter(ch5 ch4)
