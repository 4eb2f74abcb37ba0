/** Asks the compiler what a program can reach through a package's declaration files. */

import {
  API,
  type Checker,
  type Symbol as Member,
  ModifierFlags,
  ModuleKind,
  SymbolFlags,
  type Type,
} from "typescript/sync";

export interface Declarations {
  checker: Checker;
  /** A class has two `types`: that of its instances, and then its own. */
  exported: { entry: string; name: string; symbol: Member; types: Type[] }[];
}

/** `entries` gives each entry point's declaration file. The compiler is closed when `use` returns. */
export function withDeclarations<Result>(
  folder: string,
  entries: Record<string, string>,
  use: (declarations: Declarations) => Result,
): Result {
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
    return use({ checker, exported });
  } finally {
    api.close();
  }
}

export function isOurs(symbol: Member | undefined): boolean {
  return symbol?.declarations[0]?.path.includes("node_modules") === false;
}

export function isPrivate(member: Member): boolean {
  const node = member.declarations[0].resolve() as { modifierFlags?: number } | undefined;
  return (
    /^(#|__)/.test(member.name) || ((node?.modifierFlags ?? 0) & ModifierFlags.NonPublicAccessibilityModifier) !== 0
  );
}
