import { ElementFlags, ModifierFlags, type Signature, SignatureKind, SymbolFlags, type Type } from "typescript/sync";
import { type Declarations, isOurs, isPrivate } from "./declarations.js";

interface Position {
  path: string;
  /** The types that enclose this one, so that a recursive type ends. */
  above: Type[];
  /** The type parameters in scope. They are written by their place, as T0, so that they can be renamed. */
  parameters: Type[];
}

/**
 * One line for the type of each export and of each member within it, as in `./runtime Player.step: (number?) => void`.
 * A type that is exported or comes from another package is written by its name. Any other is written as `object`, and
 * its members get their own lines, so its name and its file do not show. Exports that `opaque` names get no lines.
 */
export function exportedTypes({ checker, exported }: Declarations, opaque: string[]): string[] {
  const lines: string[] = [];
  const isStructured = (type: Type): boolean =>
    type.isUnionType() ? type.getTypes().some(isStructured) : type.isObjectType() || type.isIntersectionType();
  const publicNames = new Map(
    exported
      .filter(({ symbol, types }) => symbol.flags & SymbolFlags.Type && isStructured(types[0]))
      .map(({ name, types }) => [types[0].id, name]),
  );
  const step = (at: Position, text: string): Position => ({ ...at, path: at.path + text });
  const list = (types: readonly Type[], at: Position): string[] =>
    types.map((type, index) => write(type, types.length > 1 ? step(at, `<${index}>`) : at));
  const generic = (name: string, parts: string[]): string => (parts.length > 0 ? `${name}<${parts.join(", ")}>` : name);

  function write(type: Type, at: Position): string {
    if (type.isErrorType()) throw new Error(`The type of ${at.path} cannot be resolved. Is it marked @internal?`);
    if (at.above.length > 0) {
      const name = nameOf(type, at);
      if (name) return name;
    }
    if (type.isLiteralType() || type.isIntrinsicType()) return checker.typeToString(type);
    if (type.isTypeParameter()) return type.isThisType ? "this" : `T${at.parameters.indexOf(type)}`;
    if (at.above.includes(type)) return "recursive";

    const inside = { ...at, above: [...at.above, type] };
    if (type.isUnionType()) return writeUnion(type.getTypes(), inside);
    if (type.isSubstitutionType()) return `NoInfer<${write(type.getBaseType(), inside)}>`;
    if (type.isIndexType()) return `keyof ${write(type.getTarget(), inside)}`;
    if (type.isIndexedAccessType())
      return `${write(type.getObjectType(), inside)}[${write(type.getIndexType(), inside)}]`;
    if (type.isIntersectionType() && !type.getTypes().every((part) => part.isObjectType()))
      return `(${type
        .getTypes()
        .map((part) => write(part, inside))
        .sort()
        .join(" & ")})`;
    if (type.isTupleType()) {
      const { elementFlags, readonly } = type.getTarget();
      const marks = elementFlags.map((flags) =>
        flags & ElementFlags.Required ? "" : flags & ElementFlags.Optional ? "?" : "...",
      );
      const items = list(checker.getTypeArguments(type), inside).map((item, index) => item + marks[index]);
      return `${readonly ? "readonly " : ""}[${items.join(", ")}]`;
    }
    if (type.isMappedType() && type.getConstraintType().isIndexType() && type.getProperties().length === 0) {
      const scope = { ...inside, parameters: [...at.parameters, type.getTypeParameter()] };
      return `{ [${write(type.getConstraintType(), scope)}]: ${write(type.getTemplateType(), step(scope, ".*"))} }`;
    }
    return isStructured(type) ? writeObject(type, inside) : checker.typeToString(type);
  }

  function nameOf(type: Type, at: Position): string | undefined {
    if (!isStructured(type) || type.isTupleType()) return undefined;
    const target = type.isTypeReference() ? type.getTarget() : undefined;
    const symbol = type.getSymbol();
    const isForeign = symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface) && !isOurs(symbol);
    const name =
      publicNames.get((target ?? type).id) ??
      publicNames.get(type.id) ??
      opaqueNameOf(type) ??
      (isForeign ? symbol.name : undefined);
    if (!name || !target || !type.isTypeReference()) return name;
    // The compiler may add the type of `this` as a last argument.
    return generic(name, list(checker.getTypeArguments(type).slice(0, target.getTypeParameters().length), at));
  }

  /** A declaration file may spell an inferred type out again, in place of its name. */
  function opaqueNameOf(type: Type): string | undefined {
    if (!type.isObjectType() || type.isTypeReference()) return undefined;
    const keys = (of: Type): string =>
      of
        .getProperties()
        .map(({ name }) => name)
        .sort()
        .join();
    return exported.find(
      ({ name, types: [other] }) =>
        opaque.includes(name) &&
        keys(type) === keys(other) &&
        checker.isTypeAssignableTo(type, other) &&
        checker.isTypeAssignableTo(other, type),
    )?.name;
  }

  function writeUnion(members: readonly Type[], at: Position): string {
    const isOneOfSeveral = members.filter((member) => member.isObjectType() && !isList(member)).length > 1;
    const parts = members.map((member) => write(member, isOneOfSeveral ? step(at, tagOf(member)) : at));
    return [...new Set(parts)]
      .sort()
      .join(" | ")
      .replace(/false( \|.*)? \| true/, "boolean$1");
  }

  const isList = (type: Type): boolean => checker.isArrayType(type) || type.isTupleType();

  /** Tells a union's objects apart: by a field of one value, or else by the first required field. */
  function tagOf(member: Type): string {
    if (!isStructured(member) || isList(member)) return "";
    const required = member.getProperties().filter(({ flags }) => !(flags & SymbolFlags.Optional));
    const tags = checker.getTypeOfSymbol(required).flatMap((type) => (type.isStringLiteralType() ? [type.value] : []));
    return `[${tags.sort()[0] ?? required.map(({ name }) => name).sort()[0] ?? ""}]`;
  }

  function writeObject(type: Type, at: Position): string {
    for (const { keyType, valueType, isReadonly } of type.getIndexInfos()) {
      const value = write(valueType, step(at, ".*"));
      lines.push(`${at.path}.[${write(keyType, at)}]: ${isReadonly ? "readonly " : ""}${value}`);
    }
    for (const member of type.getProperties()) {
      if (member.name === "prototype" || (member.declarations.length > 0 && (!isOurs(member) || isPrivate(member))))
        continue;
      const optional = member.flags & SymbolFlags.Optional;
      const text = write(checker.getTypeOfSymbol(member), step(at, `.${member.name}`));
      const access = checker.isReadonlySymbol(member) ? "readonly " : "";
      lines.push(
        `${at.path}.${member.name}${optional ? "?" : ""}: ${access}${optional ? withoutUndefined(text) : text}`,
      );
    }
    const signatures = [SignatureKind.Call, SignatureKind.Construct].flatMap((kind) =>
      checker.getSignaturesOfType(type, kind),
    );
    const foreignBases = (type.isClassOrInterface() ? (type.getBaseTypes() ?? []) : []).filter((base) => {
      const symbol = base.getSymbol();
      return symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface) && !isOurs(symbol);
    });
    return (
      [...list(foreignBases, at), ...signatures.map((signature) => writeSignature(signature, at))].join(" & ") ||
      "object"
    );
  }

  function writeSignature(signature: Signature, outer: Position): string {
    const { modifierFlags = 0 } = (signature.declaration?.resolve() ?? {}) as { modifierFlags?: number };
    if (signature.isAbstract || modifierFlags & ModifierFlags.NonPublicAccessibilityModifier) return "no constructor";
    const [head, at] = declare(signature.getTypeParameters(), outer);
    const parameters = signature.getParameters().map((parameter, index) => {
      const node = parameter.declarations[0].resolve() as { questionToken?: unknown; dotDotDotToken?: unknown };
      const text = write(checker.getTypeOfSymbol(parameter), step(at, `(${index})`));
      return node.questionToken ? `${withoutUndefined(text)}?` : `${node.dotDotDotToken ? "..." : ""}${text}`;
    });
    const result = write(signature.getReturnType(), step(at, "()"));
    return `(${signature.isConstruct ? "new " : ""}${head}(${parameters.join(", ")}) => ${result})`;
  }

  /** Writes type parameters with their bounds and defaults, and brings them into scope. */
  function declare(own: readonly Type[], outer: Position): [string, Position] {
    const at = { ...outer, parameters: [...outer.parameters, ...own] };
    const parts = own.map((parameter, index) => {
      const inside = { ...step(at, `<${index}>`), above: [...at.above, parameter] };
      const [bound, fallback] = parameter.isTypeParameter() ? [parameter.getConstraint(), parameter.getDefault()] : [];
      return `${write(parameter, at)}${bound ? ` extends ${write(bound, inside)}` : ""}${fallback ? ` = ${write(fallback, inside)}` : ""}`;
    });
    return [generic("", parts), at];
  }

  for (const { entry, name, symbol, types } of exported.filter(({ name }) => !opaque.includes(name))) {
    const first = exported.find((other) => other.symbol.id === symbol.id);
    if (first && first.entry !== entry) {
      lines.push(`${entry} ${name}: as in ${first.entry}`);
      continue;
    }
    for (const [index, type] of types.entries()) {
      const isValue = index > 0 || !(symbol.flags & SymbolFlags.Type);
      const path = `${entry} ${index > 0 ? "typeof " : ""}${name}`;
      const own = isValue ? [] : type.isClassOrInterface() ? type.getTypeParameters() : type.getAliasTypeArguments();
      const [head, at] = declare(
        own.filter((part) => part.isTypeParameter()),
        { path, above: [], parameters: [] },
      );
      lines.push(`${path}${head}: ${(isValue && nameOf(type, at)) || write(type, at)}`);
    }
  }
  return lines;
}

const withoutUndefined = (text: string): string => text.replace(/ \| undefined(?=( \| \w+)*$)|^undefined \| /, "");
