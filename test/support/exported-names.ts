import { SignatureKind, type Type } from "typescript/sync";
import { type Declarations, isOurs, isPrivate } from "./declarations.js";

/**
 * Each export of each entry point, and what lies within it: `Player.play(1).length` is a field of a second argument,
 * `BuildEvent[built].ms` one of a union's member, and `Hit.direction=up` a choice. A type that is not exported goes
 * by the way to it, so that it can be renamed. Exports and members that `opaque` names are not looked into.
 */
export function exportedNames({ checker, exported }: Declarations, opaque: string[]): string[] {
  const listedApart = new Set(exported.map(({ symbol }) => symbol.id));

  function* within(type: Type, path: string, above: Type[]): Iterable<string> {
    const symbol = type.getAliasSymbol() ?? type.getSymbol();
    if (above.includes(type) || (above.length > 0 && symbol && listedApart.has(symbol.id))) return;
    const inner = (next: Type, step: string) => within(checker.getNonNullableType(next), path + step, [...above, type]);

    if (type.isStringLiteralType()) {
      yield `${path}=${type.value}`;
    } else if (type.isUnionType()) {
      for (const member of type.getTypes()) yield* inner(member, tagOf(member));
    } else if (type.isTypeReference() && !isOurs(type.getSymbol())) {
      for (const argument of checker.getTypeArguments(type)) yield* inner(argument, "");
    } else if (type.isObjectType() || type.isIntersectionType()) {
      for (const { valueType } of type.getIndexInfos()) yield* inner(valueType, ".*");
      for (const member of type.getProperties()) {
        if (!isOurs(member) || isPrivate(member)) continue;
        yield `${path}.${member.name}`;
        if (!opaque.includes(member.name)) yield* inner(checker.getTypeOfSymbol(member), `.${member.name}`);
      }
      for (const kind of [SignatureKind.Call, SignatureKind.Construct]) {
        for (const signature of checker.getSignaturesOfType(type, kind)) {
          for (const [index, parameter] of signature.getParameters().entries())
            yield* inner(checker.getTypeOfSymbol(parameter), `(${index})`);
          yield* inner(signature.getReturnType(), "()");
        }
      }
    }
  }

  function tagOf(member: Type): string {
    const tag = member.isObjectType() || member.isIntersectionType() ? member.getProperty("event") : undefined;
    const type = tag && checker.getTypeOfSymbol(tag);
    return type?.isStringLiteralType() ? `[${type.value}]` : "";
  }

  return exported.flatMap(({ entry, name, types }) =>
    [name, ...(opaque.includes(name) ? [] : types.flatMap((type) => [...within(type, name, [])]))].map(
      (path) => `${entry} ${path}`,
    ),
  );
}
