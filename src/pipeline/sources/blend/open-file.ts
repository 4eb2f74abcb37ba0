import { type Release, releaseOf, releaseText } from "../../../blender/blend-header.js";
import { stampsOf } from "../../../blender/file-stamp.js";
import type { Importing, Library, Survey } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import type { Step } from "../../../cache/step.js";
import { followLinks } from "../../../config/paths.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { ClipwrightError, failure, placed } from "../../../diagnostics/failure.js";
import { nameOf, type SourceReader } from "../common/source-request.js";
import { formatOf } from "../discovery/formats.js";
import type { InputFile } from "../discovery/input-files.js";
import { locateLibraries, portableLibraries } from "./libraries.js";
import { isRedirected, keyOfLink, sourceFiles } from "./links.js";
import type { OpenedFile } from "./opened-file.js";
import { runJob } from "./run-job.js";

const MOST_LIBRARY_DEPTH = 20;

/**
 * Only Blender can list a file's libraries, but the libraries must be hashed before Blender reads them. So the file is
 * surveyed again with each new list of libraries, until a survey returns the same list that it was opened with.
 */
export async function openFile(reader: SourceReader, path: string): Promise<OpenedFile> {
  const name = nameOf(reader, path);
  const importing = importingOf(reader, path);
  const format = importing?.format ?? "blend";
  // Blender imports a glTF file only to save it with actions, after our own reader has checked it.
  const own = await reader.inputFiles.read(path, format === "gltf" ? "other" : format);
  if (!own)
    throw failure("content", "unreadable-file", "The file does not exist.", "Restore it, or correct its name.", {
      file: name,
    });
  const ownRelease = format === "gltf" ? 0 : releaseIn(own, name);

  const realPath = followLinks(reader.project.root, path);
  let listed: Library[] = [];
  for (let depth = 0; depth < MOST_LIBRARY_DEPTH; depth++) {
    const libraries = await locateLibraries(reader, listed, path, realPath);
    const releases = libraries.flatMap(({ found }) =>
      found ? [releaseIn(found.file, nameOf(reader, found.path))] : [],
    );
    const release = Math.max(ownRelease, ...releases);
    const { file, survey } = await surveyOnAnyBlender(
      reader,
      { path, name, release, libraries },
      { realPath, own, importing },
    );
    if (digestOf(survey.libraries) === digestOf(listed)) {
      if (releaseOf(file.blender.version) < release) reader.findings.push(newerFileWarning(file));
      return { ...file, survey };
    }
    listed = survey.libraries;
  }
  throw failure(
    "content",
    "limit",
    `Its libraries link others more than ${MOST_LIBRARY_DEPTH} deep.`,
    "Link the rig directly.",
    { file: name },
  );
}

function importingOf({ project: { limits }, settings: { spec } }: SourceReader, path: string): Importing | null {
  const format = formatOf(path);
  if (format === undefined || format === "blend") return null;
  return { format, mostBones: limits.bones, mostFrames: limits.framesPerClip, fps: spec.fps ?? null };
}

type Unsurveyed = Omit<OpenedFile, "survey">;

/** If a file crashes one Blender, the next suitable Blender is tried. The crash is cached, as it is slow to repeat. */
async function surveyOnAnyBlender(
  reader: SourceReader,
  place: Pick<OpenedFile, "path" | "name" | "release" | "libraries">,
  content: { realPath: string; own: InputFile; importing: Importing | null },
  crashed: readonly string[] = [],
): Promise<{ file: Unsurveyed; survey: Survey }> {
  const { name, release, libraries } = place;
  const { realPath: path, own, importing } = content;
  const { blenders } = reader;
  const blender = await placed({ file: name }, blenders.choose(release, crashed));
  const { scripts, addons } = reader.project;
  const keyInputs = {
    "the file": own.digest,
    "a library": libraries.map(keyOfLink),
    Blender: [blender.identity, scripts, addons],
    ...(importing && { "the limits": importing }),
  };
  const document = {
    path,
    // A worker may have opened a later save under this content's digest. The stamps keep that save from being reused.
    digest: digestOf([keyInputs, stampsOf([path, ...libraries.flatMap(({ found }) => found?.path ?? [])])]),
    libraries: Object.fromEntries(libraries.filter(isRedirected).map(({ link, found }) => [link.stored, found.path])),
    files: {},
    borrowFrom: null,
    scripts,
    importing,
  };
  const file = {
    ...place,
    blender,
    document,
    keyInputs,
    linkedFiles: [],
    reads: [{ path, digest: own.digest }, ...sourceFiles(libraries)],
  };

  const others = [...crashed, blender.executable];
  const hasAnother = (): Promise<boolean> =>
    blenders.choose(release, others).then(
      () => true,
      () => false,
    );
  const step = (mayPassOn: boolean): Step<Survey | "crashes"> => ({
    kind: libraries.length > 0 ? "contents with libraries" : "contents",
    subject: name,
    inputs: mayPassOn ? keyInputs : { ...keyInputs, "the Blenders to choose from": 1 },
    async make() {
      try {
        const { meta } = await runJob(reader, file, { kind: "survey" });
        return { meta: portableLibraries(meta, path) };
      } catch (thrown) {
        const isCrash = thrown instanceof ClipwrightError && thrown.diagnostics[0].code === "blender-crashed";
        if (isCrash && mayPassOn && (await hasAnother())) return { meta: "crashes" };
        throw thrown;
      }
    },
  });
  let { meta: survey } = await reader.cache.run(step(true));
  if (survey === "crashes" && !(await hasAnother())) survey = (await reader.cache.run(step(false))).meta;
  return survey === "crashes" ? surveyOnAnyBlender(reader, place, content, others) : { file, survey };
}

function releaseIn({ header }: InputFile, file: string): Release {
  if (header && "release" in header) return header.release;
  throw failure(
    "content",
    "unreadable-file",
    header?.problem ?? "It is not a .blend file.",
    header?.fix ?? "Link a .blend file.",
    { file },
  );
}

function newerFileWarning({ name, release, blender }: Unsurveyed) {
  const saved = releaseText(release);
  const message = `It was saved by Blender ${saved} and opened in ${blender.version}, which may lose what is newer, such as action slots.`;
  return warning("newer-file", message, `Install Blender ${saved} or later.`, { file: name });
}
