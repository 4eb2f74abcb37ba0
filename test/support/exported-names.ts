/** Asks the compiler what a program can reach through the package's declaration files. */

import {
  API,
  type Symbol as Member,
  ModifierFlags,
  ModuleKind,
  SignatureKind,
  SymbolFlags,
  type Type,
} from "typescript/sync";

/**
 * Each export of each entry point, and what lies within it: `Player.play(1).length` is a field of a second argument,
 * `BuildEvent[built].ms` one of a union's member, and `Hit.direction=up` a choice. A type that is not exported goes
 * by the way to it, so that it can be renamed. Exports and members that `opaque` names are not looked into.
 */
export function exportedNames(folder: string, entries: Record<string, string>, opaque: string[]): string[] {
  const api = new API({ cwd: folder });
  try {
    const options = { strict: true, module: ModuleKind.NodeNext, types: ["node"] };
    const program = api.createProgram(Object.values(entries), options);
    const { checker } = program.getProject();

    const exported = Object.entries(entries).flatMap(([entry, file]) => {
      const module = checker.getSymbolAtLocation(program.getSourceFile(file) as never);
      if (!module) throw new Error(`${file} is not a module.`);
      return checker.getExportsOfModule(module).map((named) => {
        const symbol = named.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named;
        const types = [
          ...(symbol.flags & SymbolFlags.Type ? [checker.getDeclaredTypeOfSymbol(symbol)] : []),
          ...(symbol.flags & SymbolFlags.Value ? [checker.getTypeOfSymbol(symbol)] : []),
        ];
        return { entry, name: named.name, symbol, types };
      });
    });
    const listedApart = new Set(exported.map(({ symbol }) => symbol.id));

    function* within(type: Type, path: string, above: Type[]): Iterable<string> {
      const symbol = type.getAliasSymbol() ?? type.getSymbol();
      if (above.includes(type) || (above.length > 0 && symbol && listedApart.has(symbol.id))) return;
      const inner = (next: Type, step: string) =>
        within(checker.getNonNullableType(next), path + step, [...above, type]);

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
  } finally {
    api.close();
  }
}

function isOurs(symbol: Member | undefined): boolean {
  return symbol?.declarations[0]?.path.includes("node_modules") === false;
}

function isPrivate(member: Member): boolean {
  const node = member.declarations[0].resolve() as { modifierFlags?: number } | undefined;
  return (
    /^(#|__)/.test(member.name) || ((node?.modifierFlags ?? 0) & ModifierFlags.NonPublicAccessibilityModifier) !== 0
  );
}
