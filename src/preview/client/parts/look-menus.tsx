import type { JSX } from "preact";
import type { CharacterData, LodData } from "../../../format/character-data.js";
import { chosenLook, type Look, lookOf } from "../model/looks.js";
import { Menu } from "./menu.js";

export function hasLooks({ costumes, palettes, lods }: CharacterData): boolean {
  return (costumes ?? palettes ?? lods) !== undefined;
}

export function LookMenus({ data }: { data: CharacterData }): JSX.Element {
  const { costume, palette, level } = lookOf(data);
  const [costumes, palettes] = [Object.keys(data.costumes ?? {}), data.palettes ?? []];
  return (
    <>
      {data.costumes && (
        <Menu
          label="Costume"
          options={costumes}
          chosen={costumes.indexOf(costume)}
          onChoose={(index) => change({ costume: costumes[index] })}
        />
      )}
      {data.palettes && (
        <Menu
          label="Palette"
          options={palettes}
          chosen={palettes.indexOf(palette)}
          onChoose={(index) => change({ palette: palettes[index] })}
        />
      )}
      {data.lods && (
        <Menu label="Level" options={data.lods.map(levelText)} chosen={level} onChoose={(level) => change({ level })} />
      )}
    </>
  );
}

function change(part: Partial<Look>): void {
  chosenLook.value = { ...chosenLook.value, ...part };
}

function levelText({ triangles, errorMm }: LodData, level: number): string {
  const error = level === 0 ? "full model" : `error ${errorMm.toFixed(1)} mm`;
  return `${level}: ${triangles.toLocaleString("en")} triangles, ${error}`;
}
