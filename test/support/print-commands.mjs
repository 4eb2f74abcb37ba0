// Prints the commands that the given program defines, as JSON. One process serves all, where --help needs one for each.
import { pathToFileURL } from "node:url";
import { Command } from "commander";

const inputOf = (input) => ({
  choices: input.argChoices ?? [],
  default: input.defaultValue ?? /\(default: ([^)]*)\)/.exec(input.description)?.[1],
});

const describe = (command) => ({
  name: command.parent ? command.name() : "",
  arguments: command.registeredArguments.map((argument) => ({
    ...inputOf(argument),
    required: argument.required,
    variadic: argument.variadic,
  })),
  flags: command.options.map((option) => ({
    ...inputOf(option),
    name: option.long,
    short: option.short,
    required: option.mandatory,
    value: option.required ? "value" : option.optional ? "optional value" : "switch",
    variadic: option.variadic,
  })),
});

Command.prototype.parseAsync = async function () {
  console.log(JSON.stringify([this, ...this.commands].map(describe)));
};
await import(pathToFileURL(process.argv[2]).href);
