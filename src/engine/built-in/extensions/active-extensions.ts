import type { Completion } from '../../agents/chat/chat-view';
import { messageOf, Refusal } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import { oneLine } from '../../system/text';
import type { SlashCommandResult, ToolboxOptions, ToolContext } from '../tools/types';
import type { Answer, SandboxFunction, SlashCommand } from './api';
import { COMMAND_NAME } from './manifest';
import type { ActiveExtension } from './registry';
import { expand, templateFiles, type TemplateSource } from './templates';

const SUMMARY_CHARS = 600;
const REFUSAL_CHARS = 20_000;

const PYTHON = `Your Python is CPython 3.14 with the standard library, and no processes, threads or network. Variables last from block to block. You see only what you print.
It starts in the workspace, where open(), os, glob and pathlib work. Any other folder, /tmp too, is a scratch disk that only this Python sees.
These functions are global and async: \`await\` each, at the top level, or several with asyncio.gather. They raise VisError.`;

/** The functions, commands and templates of the active extensions. For a duplicate name, the later wins. */
export class ActiveExtensions {
  readonly functions = new Map<string, SandboxFunction<ToolContext>>();
  private readonly commands = new Map<string, SlashCommand<ToolContext>>();
  private readonly templates = new Map<string, TemplateSource>();

  constructor(
    private readonly active: readonly ActiveExtension[],
    private readonly options: ToolboxOptions,
  ) {
    for (const { extension } of active) {
      const { functions = {}, commands = {}, templates = {} } = extension;
      for (const [name, each] of Object.entries(functions)) this.functions.set(name, each);
      for (const [name, command] of Object.entries(commands))
        this.commands.set(name.toLowerCase(), command);
      for (const [name, each] of Object.entries(templates))
        this.templates.set(name.toLowerCase(), () => each);
    }
  }

  prompt(): string {
    return [`${PYTHON}\n${this.summary()}`, ...this.active.map(({ prompt }) => prompt)]
      .filter(Boolean)
      .join('\n\n');
  }

  summary(): string {
    const first = (doc: string): string =>
      oneLine(doc.trim().split(/\n\s*\n/, 1)[0] ?? '', SUMMARY_CHARS);
    return [...this.functions]
      .map(([name, { params = '', doc }]) => `- ${name}(${params}): ${first(doc)}`)
      .join('\n');
  }

  find(name: string): SandboxFunction<ToolContext> {
    const found = this.functions.get(name);
    if (!found) throw new Refusal(unknownName('function', name, [...this.functions.keys()]));
    return found;
  }

  completions(): Completion[] {
    const commands = [...this.commands].map(([name, command]): Completion => ({
      kind: 'command',
      name,
      description: command.description,
    }));
    const templates = [...this.allTemplates()]
      .filter(([name]) => !this.commands.has(name))
      .map(([name, read]): Completion => ({ kind: 'template', name, description: describe(read) }));
    return [...commands, ...templates].sort((a, b) => a.name.localeCompare(b.name));
  }

  async dispatch(text: string, context: ToolContext): Promise<SlashCommandResult | null> {
    const [, word = '', args = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
    const name = word.normalize().toLowerCase();
    if (!COMMAND_NAME.test(name)) return null;
    const found = this.commands.get(name);
    const templates = this.allTemplates();
    const template = templates.get(name);
    try {
      if (found) return { kind: 'command', output: await found.run(args, context), failed: false };
      if (template) return { kind: 'template', prompt: expand(template(), args) };
    } catch (error) {
      context.signal.throwIfAborted();
      return { kind: 'command', output: messageOf(error), failed: true };
    }
    const known = [...this.commands.keys(), ...templates.keys()].map((each) => `/${each}`);
    return { kind: 'command', output: unknownName('command', `/${word}`, known), failed: true };
  }

  /** Returns all reasons for rejection, or `null`. A validator that throws is only reported. */
  async validate(answer: Answer, context: ToolContext): Promise<string | null> {
    const { host } = this.options;
    const refusals: string[] = [];
    for (const { extension } of this.active) {
      try {
        const why = await extension.validate?.(answer, context);
        if (why)
          refusals.push(
            `The extension ${extension.name} refused the answer: ${why.slice(0, REFUSAL_CHARS)}`,
          );
      } catch (error) {
        context.signal.throwIfAborted();
        const why = `could not check the answer: ${messageOf(error)}`;
        host.notice(host.redact(`The extension ${extension.name} ${why}`));
      }
    }
    return refusals.join('\n\n') || null;
  }

  private allTemplates(): Map<string, TemplateSource> {
    const { home, root } = this.options;
    return new Map([...this.templates, ...templateFiles(home, root)]);
  }
}

function describe(read: TemplateSource): string {
  try {
    return read().description ?? '';
  } catch (error) {
    return messageOf(error);
  }
}
