import { SerializeAddon } from '@xterm/addon-serialize';
import { type IBufferLine, Terminal } from '@xterm/headless';
import type { ScreenSnapshot } from '../screen-reader';
import type { TerminalSize } from './protocol';

const SCROLLBACK_LINES = 5000;

/** Private modes that the serializer leaves out: the cursor's visibility and the mouse encoding. */
const UNSERIALIZED_MODES = [25, 1006];

/** A headless copy of the agent's terminal. */
export class Screen {
  private readonly terminal: Terminal;
  private readonly serializer = new SerializeAddon();
  /** The last sequence that set each mode which a repaint has to set again. */
  private readonly modes = new Map<number | string, string>();
  private title = '';

  constructor({ columns: cols, rows }: TerminalSize) {
    const options = { cols, rows, scrollback: SCROLLBACK_LINES, allowProposedApi: true };
    this.terminal = new Terminal(options);
    this.terminal.loadAddon(this.serializer);
    this.terminal.onTitleChange((title) => (this.title = title));
    for (const final of ['h', 'l']) {
      this.onSequence('?', final, (modes) => {
        for (const mode of UNSERIALIZED_MODES.filter((each) => modes.includes(each))) {
          this.modes.set(mode, `\x1b[?${mode}${final}`);
        }
      });
    }
    this.onSequence('>', 'u', (flags) => this.modes.set('keys', `\x1b[>${flags.join(';')}u`));
    this.onSequence('<', 'u', () => this.modes.delete('keys'));
  }

  /** Calls `drawn` once `data`, and all before it, is on the screen. */
  write(data: string, drawn: () => void): void {
    this.terminal.write(data, drawn);
  }

  resize({ columns, rows }: TerminalSize): void {
    this.terminal.resize(columns, rows);
  }

  /** Returns the output that reproduces this screen in an empty terminal. */
  repaint(): string {
    return this.serializer.serialize() + [...this.modes.values()].join('');
  }

  snapshot(): ScreenSnapshot {
    const { active } = this.terminal.buffer;
    const lines = Array.from({ length: this.terminal.rows }, (_, row) =>
      active.getLine(active.baseY + row),
    );
    return {
      title: this.title,
      rows: lines.map((line) => line?.translateToString(true).trimEnd() ?? ''),
      undimmedText: (row) => undimmedText(lines[row]),
    };
  }

  private onSequence(prefix: string, final: string, note: (values: unknown[]) => void): void {
    this.terminal.parser.registerCsiHandler({ prefix, final }, (values) => {
      note(values);
      return false;
    });
  }
}

function undimmedText(line: IBufferLine | undefined): string {
  const cells = Array.from({ length: line?.length ?? 0 }, (_, column) => line?.getCell(column));
  return cells
    .map((cell, column) => {
      // A drawn cursor shows a placeholder's first letter in inverse, and not dim.
      const faint = cell?.isDim() || (cell?.isInverse() && cells[column + 1]?.isDim());
      return (!faint && cell?.getChars()) || ' ';
    })
    .join('')
    .trimEnd();
}
