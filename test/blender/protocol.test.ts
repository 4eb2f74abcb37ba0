import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import * as z from "zod";
import { greetingSchema, progressSchema, RESULT_SCHEMAS, refusalSchema } from "../../src/blender/answers.js";
import { Blenders } from "../../src/blender/blenders.js";
import type { Installation } from "../../src/blender/installations.js";
import type { Document, ExporterOptions, Job } from "../../src/blender/jobs.js";
import { SCRIPTS_DIR } from "../../src/blender/worker.js";
import { skinHazards } from "../../src/pipeline/sources/blend/hazards.js";
import { interpretInspection } from "../../src/pipeline/sources/blend/interpret-inspection.js";
import { BLENDER, inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { fakeBlender, NO_STAND_INS } from "../support/stand-in.js";

const root = temporaryFolder();
const started: Blenders[] = [];

function blendersOf(executable: string): Blenders {
  const choice = { origin: "the test", executables: [executable] };
  started.push(new Blenders({ choice, jobs: 1, scripts: false, addons: [], timeoutSeconds: 120 }));
  return started[started.length - 1];
}

function documentOf(name: string): Document {
  return {
    path: join(root, name),
    digest: name,
    libraries: {},
    files: {},
    borrowFrom: null,
    importing: null,
    scripts: false,
  };
}

const blenders = blendersOf(BLENDER);
const document = documentOf("hero.blend");
const members = { armature: "Rig", joined: [], objects: ["Body", "Cape", "Hat"], origin: null, swaps: [] };
let blender: Installation;
let pythonShapes: Record<string, unknown>;

beforeAll(async () => {
  pythonShapes = await inBlender(
    root,
    `
    rig, body = new_character()
    body.modifiers["Armature"].use_deform_preserve_volume = True
    body.modifiers.new("Triangles", "TRIANGULATE")
    body.modifiers.new("Smooth", "SMOOTH")
    add_shape_key(body, "Smile", (0, 0, 0.1))
    add_skin(rig, "Cape").parent = None
    hat = add_boxes("Hat", [(0, 0, 0)])
    parent_to_bone(hat, rig, "hand")
    add_texture(hat, "textures/felt.png")
    hat.constraints.new("COPY_LOCATION").target = rig
    add_driver(rig.pose.bones["hand"], "location", "missing_function(x)", rig, 1)
    add_driver(rig.pose.bones["hand"], "custom_shape_translation", "missing_function(x)", rig, 1)

    add_track(rig, "Walk", slide(rig, "Walk", path="location", markers=[("step", 3)]))
    odd = add_action(rig, "Odd", {"arm:rotation_euler": {1: (0, 0, 1)}, "hide_render": {1: False}, "arm:scale": {1: (1, 1, 1)}})
    next(curve for curve in curves(odd) if "scale" in curve.data_path).data_path = 'pose.bones["gone"].scale'
    odd.use_frame_range, odd.frame_start, odd.frame_end = True, 1, 5
    add_markers(Start=1)
    save("hero.blend")

    sys.path.insert(0, ${JSON.stringify(SCRIPTS_DIR)})
    from extract.protocol import answers as a
    from record_shapes import shape_of
    records = dict(greeting=a.Greeting, refusal=a.Refusal, survey=a.Survey, inspect=a.InspectionFacts,
                   mesh=a.MeshResult, shapeKey=a.ShapeKeyResult, materials=a.MaterialsResult,
                   texture=a.TextureResult, bake=a.BakeResult, colors=a.ColorsResult,
                   progress=a.Progress, sample=a.SampleResult, skin=a.SkinResult, actions=a.ActionsResult,
                   fbx=type(None))
    answer({name: shape_of(record) for name, record in records.items()})`,
  );
  blender = await blenders.installations.describe(BLENDER);
});
afterAll(async () => {
  await Promise.all(started.map((each) => each.close()));
  removeFolder(root);
});

/** Describes a schema in the same form as `record_shapes.py` describes a Python record. */
function shapeOf(schema: z.core.$ZodType): unknown {
  if (schema instanceof z.ZodObject) {
    expect(schema.def.catchall, "an object must refuse unknown fields").toBeInstanceOf(z.ZodNever);
    return { fields: Object.fromEntries(Object.entries(schema.shape).map(([name, field]) => [name, shapeOf(field)])) };
  }
  if (schema instanceof z.ZodNullable) return { oneOf: [shapeOf(schema.unwrap()), "null"] };
  if (schema instanceof z.ZodUnion) return { oneOf: schema.options.map(shapeOf) };
  if (schema instanceof z.ZodEnum) return { values: schema.options };
  if (schema instanceof z.ZodLiteral) return { values: [...schema.values] };
  if (schema instanceof z.ZodArray) return { list: shapeOf(schema.element) };
  if (schema instanceof z.ZodTuple) return { tuple: schema.def.items.map(shapeOf) };
  if (schema instanceof z.ZodRecord) return { map: shapeOf(schema.valueType) };
  return schema instanceof z.ZodLazy ? "json" : schema._zod.def.type;
}

test.each(
  Object.entries({ greeting: greetingSchema, refusal: refusalSchema, progress: progressSchema, ...RESULT_SCHEMAS }),
)("%s: the Python record and the zod schema have the same fields, of the same types", (name, schema) =>
  expect(pythonShapes[name]).toEqual(shapeOf(schema)),
);

const options = { modifiers: true, morphs: true };
const readMesh = (object: string) =>
  blenders.run(blender, {
    kind: "mesh",
    document,
    members,
    options,
    object,
    withTangents: false,
    withLooseParts: false,
  });

async function exportWith(exporter: ExporterOptions) {
  const meshes = [(await readMesh("Hat")).meta.layout];
  const request = { members, meshes, exporter, unreadImages: [], defersTextures: true };
  return blenders.run(blender, { kind: "materials", document, ...request });
}

describe("Blender's real answers pass the schemas", () => {
  test("a survey", async () => {
    const { meta } = await blenders.run(blender, { kind: "survey", document });
    expect(meta.markers).toEqual([{ name: "Start", frame: 1 }]);
    expect(meta.objects.flatMap(({ follows }) => follows)).toEqual([{ object: "Rig", bone: null }]);
  });

  test("an inspection, from which TypeScript concludes what moves and which keys do nothing", async () => {
    const { meta } = await blenders.run(blender, { kind: "inspect", document, members, withModel: true });
    const { actions, objects, failedDrivers } = interpretInspection(meta);
    expect(objects.filter(({ moves }) => moves).map(({ name }) => name)).toEqual(["Hat"]);
    expect(meta.failedDrivers).toHaveLength(2);
    expect(failedDrivers).toEqual([
      {
        label: 'Rig: pose.bones["hand"].location',
        expression: "missing_function(x)",
        needsPython: true,
        onlyShows: false,
      },
    ]);
    expect(actions.map(({ name, parts: [{ keysHeld, ignored }] }) => [name, keysHeld, ignored])).toEqual([
      [
        "Odd",
        [],
        {
          'pose.bones["arm"].rotation_euler': "rotation-mode",
          'pose.bones["gone"].scale': "absent",
          hide_render: "visibility",
        },
      ],
      ["Walk", ["Rig: location[0]", "Rig: location[1]", "Rig: location[2]"], {}],
    ]);
  });

  test("a shape key, materials and a texture", async () => {
    const job = { kind: "shapeKey" as const, document, members, options, object: "Body", name: "Smile" };
    expect((await blenders.run(blender, job)).meta.reach).toBeCloseTo(0.1, 5);
    const [recipe] = (await exportWith({})).meta.recipes;
    const { payload } = await blenders.run(blender, { kind: "texture", document, recipe });
    expect(Buffer.from(payload)).toEqual(readFileSync(join(root, "textures/felt.png")));
  });

  test("facts about skins, from which TypeScript words the hazards", async () => {
    const { meta } = await blenders.run(blender, { kind: "inspect", document, members, withModel: true });
    expect(meta.objects.map((object) => skinHazards(object, true))).toEqual([
      ["Preserve Volume", 'modifier "Smooth"'],
      ["not being parented to the armature"],
      [],
    ]);
  });

  test("samples and skins", async () => {
    const take = { kind: "timeline" as const, bindings: [], tracks: [], held: {} };
    const playing = { document, members, take, frames: [1, 2], probeFrame: 2 };
    const sampled = await blenders.run(blender, {
      kind: "sample",
      ...playing,
      bones: ["hand"],
      objects: [],
      morphs: [],
      values: [],
      carriers: {},
    });
    expect(sampled.meta.unsettled).toEqual([]);
    const skinned = await blenders.run(blender, {
      kind: "skin",
      ...playing,
      meshes: ["Hat"],
      modifiers: true,
      morphs: true,
      bendyBones: ["hand"],
      simulation: null,
    });
    expect(skinned.meta).toMatchObject({ vertexCounts: [[8], [8]], segmentCounts: [0] });
  });
});

const failureOf = (code: string, message: RegExp) => ({
  diagnostics: [{ code, message: expect.stringMatching(message) }],
});

describe("a worker refuses", () => {
  test("a job of an unknown kind, even one that has all the fields of a skin job", async () => {
    const take = { kind: "timeline", bindings: [], tracks: [], held: {} };
    const job = { kind: "paint", document, members, take, frames: [1], probeFrame: 1, meshes: [], modifiers: true };
    await expect(blenders.run(blender, job as unknown as Job)).rejects.toMatchObject(
      failureOf("blender-error", /no job called "paint"/),
    );
  });

  test("an exporter option that does not exist, or that has a wrong value", async () => {
    await expect(exportWith({ zebra: 1, apple: 2 })).rejects.toMatchObject(
      failureOf("exporter-option", /^The glTF exporter of Blender \d.* has no option apple, zebra\.$/),
    );
    await expect(exportWith({ export_materials: "SOME" })).rejects.toMatchObject(failureOf("exporter-option", /SOME/));
  });

  test("a file that Blender cannot open, without naming its temporary copy", async () => {
    writeFileSync(join(root, "broken.blend"), "BLENDER-v304");
    await expect(blenders.run(blender, { kind: "survey", document: documentOf("broken.blend") })).rejects.toMatchObject(
      failureOf("unreadable-file", /^Blender could not open it: (?!Error)[^/\\]*\S$/),
    );
  });
});

describe.skipIf(NO_STAND_INS)("a wrong answer is a failure that names the field", () => {
  test("in a result", async () => {
    const onJob = `
      const answer = Buffer.from(JSON.stringify({ result: { fps: "fast" } }));
      const header = Buffer.alloc(8);
      header.writeUInt32LE(answer.length);
      process.stdout.write(Buffer.concat([header, answer]));`;
    const fake = fakeBlender(join(root, "wrong-result"), "4.3.0", onJob);
    const fakes = blendersOf(fake);
    const answer = fakes.run(await fakes.installations.describe(fake), { kind: "survey", document });
    await expect(answer).rejects.toMatchObject(failureOf("blender-error", /opening the file \(result\.fps: .*number/));
  });

  test("in a greeting", async () => {
    const fake = fakeBlender(join(root, "wrong-greeting"), 4.3 as unknown as string, "");
    await expect(blendersOf(fake).installations.describe(fake)).rejects.toMatchObject(
      failureOf("no-blender", /did not start as Blender \(its greeting was wrong: result\.version: /),
    );
  });
});
