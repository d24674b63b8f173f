import { Argument, Option } from 'commander';
import { FORMATS, OTHER_NAMES } from '../../import/formats';
import { importFrom, type ImportRequest, type ImportResult } from '../../import/import';
import type { Workspace } from '../../host/workspace';
import { fileIn } from '../../import/one-file';
import { UsageError } from '../../system/errors';
import { groupBy } from '../../system/group-by';
import { joinLines } from '../../system/text';
import { askedText, askForOutline, offerOutline } from '../ambiguous-plan';
import { defineBundledCommand } from '../bundled-command';
import { print } from '../invocation';

/** What `--json` prints. */
export interface ImportReport extends Omit<ImportResult, 'leftOut'> {
  readonly dry_run: boolean;
  readonly left_out: ImportResult['leftOut'];
}

/** `vis import`. It fails only where it finds nothing that can be imported. */
export const { declare, main } = defineBundledCommand(
  (command) =>
    command
      .description("Bring in another tool's tasks. A second run adds only what is new.")
      .addArgument(formatArgument())
      .argument('[path]', 'the file or folder; "-", or none, is standard input', '-')
      .option('--dry-run', 'say what would be imported, and write nothing')
      .option('--anyway', 'take the likeliest reading of an ambiguous plan')
      .addOption(
        new Option('--ask-agent', 'have an agent turn the plan into an outline').conflicts([
          'dryRun',
          'anyway',
        ]),
      ),
  async (invocation, command) => {
    const [format, path] = command.processedArgs as [ImportRequest['format'], string];
    const { dryRun = false, anyway, askAgent } = command.opts<Record<string, boolean>>();
    const { workspace, controller } = invocation;
    if (askAgent) {
      if (format !== 'tasks' || path === '-')
        throw new UsageError('An agent needs a file to read: vis import tasks FILE --ask-agent');
      const message = await askForOutline(controller, await fileIn(format, path));
      print(invocation, { message: message.ref }, askedText(message));
      return 0;
    }
    const env = controller.environment.name;
    const result = await importFrom(workspace, { format, path, env, dryRun, anyway, progress });
    if (result.ambiguous && !invocation.json) {
      const file = await fileIn('tasks', path);
      await offerOutline(invocation, { file, ...result.ambiguous }, !dryRun);
      return 0;
    }
    const { leftOut, ...rest } = result;
    print(invocation, { dry_run: dryRun, ...rest, left_out: leftOut } satisfies ImportReport, () =>
      report(result, dryRun ? undefined : workspace),
    );
    return result.imported.length + result.present.length > 0 ? 0 : 1;
  },
);

/** It also takes a format by the name of a tool that writes it. */
function formatArgument(): Argument {
  const argument = new Argument('<format>').choices(FORMATS);
  const { parseArg } = argument;
  return argument.argParser((given) => parseArg?.(OTHER_NAMES.get(given) ?? given, undefined));
}

/** A terminal gets one line that counts up, and a log a line now and then. */
function progress(done: number, total: number): void {
  const { isTTY } = process.stderr;
  process.stderr.write(`Importing: ${done} of ${total}${isTTY && done < total ? '\r' : '\n'}`);
}

/** A dry run has no workspace that it went `into`. */
function report({ imported, present, leftOut, warnings }: ImportResult, into?: Workspace): string {
  const dryRun = !into;
  const waiting = imported.filter(
    ({ type, env, ref }) =>
      type === 'plan' && into?.environment(env).resolve(ref)?.completed === null,
  );
  const kinds = [...groupBy(imported, ({ type, env }) => `${type} in ${env}`)]
    .map(([what, { length }]) => `${length} ${what}`)
    .join(', ');
  const approve = `vis plan approve ${waiting.map(({ n }) => n).join()}`;
  return joinLines(
    dryRun && imported.map(({ file, type, n }) => `${file} -> ${type} ${n}`),
    warnings.map(({ file, why }) => `warning: ${file}: ${why}`),
    leftOut.map(({ file, why }) => `left out: ${file}: ${why}`),
    `${dryRun ? 'Would import' : 'Imported'} ${imported.length}${kinds && ` (${kinds})`}; ` +
      `${present.length} imported before, ${leftOut.length} left out.`,
    waiting.length > 0 && `A plan's to-dos are ready once you approve it here: ${approve}`,
  );
}
