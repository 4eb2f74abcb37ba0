import { validateBytes } from "gltf-validator";

/** What Khronos's validator calls errors. It cannot see into meshopt's buffers. */
export async function gltfErrors(glb: Uint8Array): Promise<string[]> {
  const { issues } = await validateBytes(Uint8Array.from(glb), { maxIssues: 0 });
  return issues.messages
    .filter(({ severity }) => severity === 0)
    .map(({ code, pointer, message }) => `${code} at ${pointer}: ${message}`);
}
