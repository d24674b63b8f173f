import { WAKE_PREFIX } from '../../agents/agent';
import type {
  ChatAction,
  ChatControls,
  ChatPart,
  ChatUpdate,
  Completion,
  TurnView,
} from '../../agents/chat/chat-view';
import { oneLine, visible } from '../../system/text';

export const HELP =
  'Type a message, or a /command. :stop interrupts, :now sends queued messages at once, :set lists its settings, :commands its commands. Ctrl+D leaves it running.';
const ENDINGS = { cancelled: '(stopped)', interrupted: '(interrupted)' };
const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' };

/** Prints a chat as plain text, and turns typed lines into chat actions. */
export class PlainChat {
  controls: ChatControls | undefined;
  private commands: readonly Completion[] = [];
  /** The text last printed for each key. */
  private readonly printed = new Map<string, string>();
  /** The text that is being written, which is printed a whole line at a time. */
  private open: { key: string; text: string } | undefined;

  constructor(private readonly print: (text: string) => void) {}

  show(update: ChatUpdate): void {
    switch (update.type) {
      case 'controls':
        return this.control(update.controls);
      case 'turn':
        return this.turn(update.turn);
      case 'part':
        return this.part(`${update.turn} ${update.index}`, update.part);

      case 'completions':
        return void (this.commands = update.completions);
      case 'returned':
        return this.print(`Not sent: ${update.prompt.text}`);
      case 'problem':
        return this.print(update.text);
      default:
    }
  }

  /** Returns `null` for a line that is handled locally. */
  actionOf(line: string): ChatAction | null {
    const [, word, rest = ''] = /^:(\w+)\s*(.*)$/.exec(line.trim()) ?? [];
    const id = this.controls?.approvals[0]?.id ?? 0;
    const [choice = '', value] = rest.split(/\s+/);
    if (word === undefined) return line.trim() ? { do: 'send', text: line } : null;
    if (word === 'stop') return { do: 'interrupt' };
    if (word === 'now') return { do: 'send-now' };
    if (word === 'allow') return { do: 'approve', id, verdict: 'once' };
    if (word === 'deny') return { do: 'approve', id, verdict: 'deny', reason: rest };
    if (word === 'set' && value && this.controls?.guest) return { do: 'choose', id: choice, value };
    const settings = (this.controls?.guest?.choices ?? []).map(
      ({ id, options }) => `:set ${id} ${options.map(({ value }) => value).join(' | ')}`,
    );
    const commands = this.commands.map(
      ({ name, description }) => `/${name}  ${oneLine(description, 100)}`,
    );
    const listed = word === 'set' ? settings : word === 'commands' ? commands : [HELP];
    this.print(listed.join('\n') || 'It has none.');
    return null;
  }

  private control(controls: ChatControls): void {
    const { approvals, queued, guest, question } = (this.controls = controls);
    const [asked] = approvals;
    if (asked) {
      const whole = asked.kind === 'shell' ? asked.subject : `${asked.subject}\n${asked.detail}`;
      this.printIfChanged(
        `approval ${asked.id}`,
        `The agent asks permission for:\n${visible(whole)}\nAnswer with :allow, or :deny with an optional reason.`,
      );
    }
    if (question)
      this.printIfChanged(
        `options ${question.turn}`,
        question.options.map((each) => `- ${each}`).join('\n'),
      );
    this.printIfChanged('queued', queued.map((text) => `Queued: ${oneLine(text, 80)}`).join('\n'));
    this.printIfChanged(
      'choices',
      guest?.choices.map(({ id, current }) => `${id}: ${current}`).join(', ') ?? '',
    );
    if (!guest?.why || !this.printed.get('ending')?.includes(guest.why))
      this.printIfChanged('why', guest?.why ?? '');
  }

  private turn({ id, request, status, answer, kind }: TurnView): void {
    this.printIfChanged(`${id}`, `\n${request.startsWith(WAKE_PREFIX) ? '' : '> '}${request}`);
    const isAnswerNew = status === 'error' || status === 'needs_input' || kind === 'command';
    const ending =
      status === 'cancelled' || status === 'interrupted' ? ENDINGS[status] : isAnswerNew && answer;
    if (status !== 'running') this.flushText();
    if (ending) this.printIfChanged(`${id} end`, ending);
    if (ending) this.printed.set('ending', ending);
  }

  private part(key: string, part: ChatPart): void {
    if ('text' in part && part.text === '') return;
    if (part.is === 'text') {
      if (this.open?.key !== key) this.flushText();
      this.open = { key, text: part.text };
      this.printNewLines(key, part.text.slice(0, part.text.lastIndexOf('\n') + 1));
    } else if (part.is === 'plan') {
      this.printIfChanged(
        key,
        part.entries.map(({ text, status }) => `${MARKS[status]} ${text}`).join('\n'),
      );
    } else if (part.is === 'tool') {
      const patches =
        part.status === 'completed' ? part.diffs.map(({ patch }) => patch.trimEnd()) : [];
      const state = part.status === 'in_progress' ? 'running' : part.status;
      if (state !== 'pending')
        this.printIfChanged(key, [`[${state}] ${oneLine(part.title, 200)}`, ...patches].join('\n'));
    } else this.printIfChanged(key, part.is === 'thinking' ? '(thinking)' : part.text);
  }

  private printNewLines(key: string, text: string): void {
    const before = this.printed.get(key) ?? '';
    if (before.startsWith(text)) return;
    // After a retry the model starts its reply again.
    const more = text.startsWith(before) ? text.slice(before.length) : text;
    this.printed.set(key, text);
    this.print(more.replace(/\n$/, ''));
  }

  private flushText(): void {
    if (this.open) this.printNewLines(this.open.key, this.open.text);
    this.open = undefined;
  }

  private printIfChanged(key: string, text: string): void {
    if ((this.printed.get(key) ?? '') === text) return;
    this.printed.set(key, text);
    if (!text) return;
    this.flushText();
    this.print(text);
  }
}
