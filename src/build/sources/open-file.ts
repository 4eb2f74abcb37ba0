import { type Release, releaseOf, releaseText } from "../../blender/blend-header.js";
import type { Order } from "../../blender/crew.js";
import { stampsOf } from "../../blender/file-stamp.js";
import type { Installation } from "../../blender/installations.js";
import type { Document, Library, Survey } from "../../blender/jobs.js";
import { digestOf } from "../../cache/digest.js";
import type { Step } from "../../cache/steps.js";
import { followLinks } from "../../config/paths.js";
import { warning } from "../../diagnostics/diagnostic.js";
import { ClipwrightError, failure } from "../../diagnostics/failure.js";
import { type Context, nameOf, placed, runJob } from "../context.js";
import type { InputFile } from "./inputs.js";
import { locateLibraries, portableLibraries } from "./libraries.js";
import { isRedirected, keyOfLink, type Located, sourceFiles } from "./links.js";

/** A .blend file with its libraries found, and a Blender that can open them all. */
export interface OpenedFile {
  /** As the project reaches it. The document has the path behind any symbolic link. */
  path: string;
  /** As messages show it. */
  name: string;
  release: Release;
  blender: Installation;
  document: Document;
  /** The cache's view of the file: no part of it depends on where the project is. */
  keyInputs: Record<string, unknown>;
  libraries: Located[];
  /** The names of the images and other files that the document, `keyInputs` and `reads` account for. */
  linkedFiles: string[];
  /** Every file that opening the document reads. */
  reads: Order["reads"];
  survey: Survey;
}

const MOST_LIBRARY_DEPTH = 20;

/**
 * Only Blender can list a file's libraries, and they must be hashed before it reads them. So the file
 * is surveyed again with each list that it gives, until it gives the list that it was opened with.
 */
export async function openFile(context: Context, path: string): Promise<OpenedFile> {
  const name = nameOf(context, path);
  const own = await context.inputs.read(path, "blend");
  if (!own)
    throw failure("content", "unreadable-file", "The file does not exist.", "Restore it, or correct its name.", {
      file: name,
    });
  const ownRelease = releaseIn(own, name);

  const realPath = followLinks(context.project.root, path);
  let listed: Library[] = [];
  for (let depth = 0; depth < MOST_LIBRARY_DEPTH; depth++) {
    const libraries = await locateLibraries(context, listed, path, realPath);
    const releases = libraries.flatMap(({ found }) =>
      found ? [releaseIn(found.file, nameOf(context, found.path))] : [],
    );
    const release = Math.max(ownRelease, ...releases);
    const { file, survey } = await surveyOnAnyBlender(context, { path, realPath, name, release, libraries }, own);
    if (digestOf(survey.libraries) === digestOf(listed)) {
      if (releaseOf(file.blender.version) < release) context.diagnostics.push(newerFileWarning(file));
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

type Unsurveyed = Omit<OpenedFile, "survey">;

/** A file that crashes one Blender goes to the next that can open it. The crash is remembered, as it is slow to repeat. */
async function surveyOnAnyBlender(
  context: Context,
  place: Pick<OpenedFile, "path" | "name" | "release" | "libraries"> & { realPath: string },
  own: InputFile,
  crashed: readonly string[] = [],
): Promise<{ file: Unsurveyed; survey: Survey }> {
  const { realPath: path, name, release, libraries } = place;
  const { blenders } = context;
  const blender = await placed({ file: name }, blenders.choose(release, crashed));
  const { scripts, addons } = context.project;
  const keyInputs = {
    "the file": own.digest,
    "a library": libraries.map(keyOfLink),
    Blender: [blender.identity, scripts, addons],
  };
  const document = {
    path,
    // A worker may have opened a later save under this content's name. With the stamps, that is never reused.
    digest: digestOf([keyInputs, stampsOf([path, ...libraries.flatMap(({ found }) => found?.path ?? [])])]),
    libraries: Object.fromEntries(libraries.filter(isRedirected).map(({ link, found }) => [link.stored, found.path])),
    files: {},
    borrowFrom: null,
    scripts,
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
        const { meta } = await runJob(context, file, { kind: "survey" });
        return { meta: portableLibraries(meta, path) };
      } catch (thrown) {
        const isCrash = thrown instanceof ClipwrightError && thrown.diagnostics[0].code === "blender-crashed";
        if (isCrash && mayPassOn && (await hasAnother())) return { meta: "crashes" };
        throw thrown;
      }
    },
  });
  let { meta: survey } = await context.steps.run(step(true));
  if (survey === "crashes" && !(await hasAnother())) survey = (await context.steps.run(step(false))).meta;
  return survey === "crashes" ? surveyOnAnyBlender(context, place, own, others) : { file, survey };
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
