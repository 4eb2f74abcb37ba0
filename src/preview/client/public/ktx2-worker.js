/// <reference lib="webworker.importscripts" />
// Runs three.js's transcoder, which the page has put in a blob.
const transcoder = location.hash.slice(1);
if (transcoder.startsWith(`blob:${location.origin}/`)) importScripts(transcoder);
