/** The first step of the pipeline: reads a character's files into our own types. It samples nothing yet. */
export function readSources(request: SourceRequest, tools: SourceTools): Promise<WithFindings<CharacterSource>> {
  return gatherFindings((findings) => readBlendFiles({ ...request, ...tools, findings }));
}
