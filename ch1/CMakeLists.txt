add_chapter(ch1 common)
