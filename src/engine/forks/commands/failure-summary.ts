import { stripVTControlCharacters } from 'node:util';

const EXCERPT_CHARACTERS = 4500;
const TAIL_CHARACTERS = 1500;
/** Output of up to this is given whole. */
const WHOLE_CHARACTERS = EXCERPT_CHARACTERS + TAIL_CHARACTERS;
const LINE_CHARACTERS = 400;
const LINES_BEFORE = 3;
const LINES_AFTER = 20;

/** How test runners and compilers open a line that reports a failure. */
const VERDICT =
  /^\W{0,8}(not ok\b|FAIL(ED|URES?)?\b|ERRORS?\b|error(\[\w+\])?:|panic:|E {3})|^\s*[✖✗✕×●] |\berror TS\d|:\d+:\d+:? +error\b|\bpanicked at\b/;
/** What a test that passes may print as well. */
const HINT = /\b(error|fail(ed|ure)?|fatal|exception|traceback)\b|\w(Error|Exception)\b/i;
const PASS =
  /^\W{0,8}(ok|PASS(ED)?)\b|^\s*[✔✓√] |(\.\.\. ok|\bPASSED\b.{0,8})$|^\s*(# Subtest|=== RUN)/;
/** A frame of a stack that is not in the project's own code. */
const FOREIGN_FRAME = /\(node:|^\s*(at )?(async )?node:|[\\/]node_modules[\\/].*:\d+:\d+\)?$/;

/** The lines around those that match, up to the next test that passed. The first ones count most. */
class Excerpt {
  text = '';
  private before: string[] = [];
  private toCome = 0;
  private skipped = false;

  constructor(private readonly sign: RegExp) {}

  add(line: string, passes: boolean): void {
    if (this.text.length >= EXCERPT_CHARACTERS) return;
    if (passes) this.toCome = 0;
    else if (this.sign.test(line)) this.toCome = LINES_AFTER + 1;
    if (this.toCome === 0) {
      this.skipped ||= passes || this.before.length === LINES_BEFORE;
      this.before = passes ? [] : [...this.before, line].slice(-LINES_BEFORE);
      return;
    }
    this.text += [...(this.skipped ? ['…'] : []), ...this.before, line, ''].join('\n');
    [this.before, this.skipped] = [[], false];
    this.toCome--;
  }
}

/** Reads a command's output as it comes, however long, and keeps what tells why it failed. */
export class FailureSummary {
  private readonly excerpts = [new Excerpt(VERDICT), new Excerpt(HINT)];
  private readonly unended: string[] = [];

  readonly add = (text: string, stream = 0): void => {
    const lines = ((this.unended[stream] ?? '') + text).split('\n');
    this.unended[stream] = lines.pop()?.slice(0, LINE_CHARACTERS * 2) ?? '';
    for (const raw of lines) {
      const line = stripVTControlCharacters(raw.slice(0, LINE_CHARACTERS * 2))
        .slice(0, LINE_CHARACTERS)
        .trimEnd();
      if (!line || FOREIGN_FRAME.test(line)) continue;
      const passes = PASS.test(line);
      for (const excerpt of this.excerpts) excerpt.add(line, passes);
    }
  };

  /** The failures, and then the end of `output`. */
  summary(output: string): string {
    const excerpt = this.excerpts.find(({ text }) => text)?.text;
    if (output.length <= WHOLE_CHARACTERS || !excerpt) return output.slice(-WHOLE_CHARACTERS);
    const tail = output.slice(-TAIL_CHARACTERS).replace(/^.*\n/, '');
    return `${excerpt}…\n${tail}`;
  }
}
