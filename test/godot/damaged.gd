extends "job.gd"
## Loads a character and its pack by each manifest, and answers with the errors.


func answer(job: Dictionary) -> Array:
	return job.manifests.map(_error_of)


func _error_of(manifest: String) -> String:
	var library: ClipwrightLibrary = ClipwrightLibrary.open(manifest)
	var source: ClipwrightLibrary.Source = library._source
	# The library would pause, and read again.
	if not library.error and source.read_character("hero", true, source.RETRY_PAUSES_MS.size()):
		library.load_character("hero").load_pack("extra")
	return source.error
