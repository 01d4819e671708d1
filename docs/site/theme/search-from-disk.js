// A page opened from the disk may not fetch a file or start a worker from one. So the index and the
// worker's source come in a script, search/search_index.js, and are handed to the theme here.
var __search = { index: Promise.resolve(__index) };

Worker = class extends Worker {
  constructor() {
    super(URL.createObjectURL(new Blob([__searchWorker], { type: "text/javascript" })));
  }
};
