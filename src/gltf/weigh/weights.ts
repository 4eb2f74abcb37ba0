/** What a bundle costs to download and to draw. Every list has its heaviest item first. */
export interface Weights {
  meshes: MeshWeight[];
  textures: TextureWeight[];
  clips: { name: string; bytes: number }[];
  /** The skeleton, the materials, and the JSON that is not the clips'. */
  otherBytes: number;
  figures: Record<FigureName, Figure>;
}

export interface MeshWeight {
  name: string;
  triangles: number;
  drawCalls: number;
  morphs: number;
  /** Its vertices and indices, with those of its levels of detail. */
  bytes: number;
  morphBytes: number;
}

export interface TextureWeight {
  name: string;
  mimeType: string;
  /** Absent if the image's header cannot be read. */
  size?: [width: number, height: number];
  bytes: number;
  /** In video memory, with mipmaps. */
  memoryBytes: number;
}

export type FigureName = "triangles" | "joints" | "morphs" | "drawCalls" | "textureMemory";

export interface Figure {
  total: number;
  contributors: { name: string; amount: number }[];
  /** The costume and the palette in which the figure is highest, if that makes a difference. */
  look?: string;
}
