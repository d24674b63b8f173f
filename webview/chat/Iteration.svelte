<!-- @component One reply of the model with its blocks, whether finished or under way. -->
<script lang="ts">
  import type { CodeRun } from '../../src/engine/built-in/sessions/step';
  import { blockState, duration } from '../../src/engine/built-in/wording';
  import Code from './Code.svelte';
  import Fold from './Fold.svelte';
  import Prose from './Prose.svelte';

  interface Props {
    thinking: string;
    response: string;
    blocks: readonly CodeRun[];
    running?: string | null;
    asking?: number;
  }

  const ICONS = { done: 'check', error: 'error', timeout: 'watch', cancelled: 'circle-slash' };

  let { thinking, response, blocks, running = null, asking = 0 }: Props = $props();

  function iconOf({ envelope: { status }, denied, exit_code }: CodeRun): string {
    if (denied) return 'circle-slash';
    return status === 'done' && exit_code !== undefined ? 'warning' : ICONS[status];
  }

  /** The first line that says what the code does. */
  function gist(code: string): string {
    const lines = code.slice(0, 2000).split('\n');
    return lines.find((line) => line.trim() && !/^(import|from) /.test(line)) ?? lines[0] ?? '';
  }
</script>

{#if thinking}<Fold icon="lightbulb" label="Thinking"><Prose text={thinking} /></Fold>{/if}
<Prose text={response} />
{#each blocks as block (block.id)}
  {const { code, result, error, envelope } = $derived(block)}
  {const took = $derived(duration(envelope.finished_at_ms - envelope.started_at_ms))}
  <Fold
    icon={iconOf(block)}
    label={gist(code)}
    aside={[blockState(block), took].filter(Boolean).join(' · ')}
    code
  >
    <Code text={code} language="python" />
    {#if result || error}<Code text={[result.trimEnd(), error].filter(Boolean).join('\n')} />{/if}
  </Fold>
{/each}
{#if running !== null}
  <Fold
    icon={asking ? 'question' : 'loading'}
    label={gist(running)}
    aside={asking ? 'waiting for you' : 'running'}
    code
  >
    <Code text={running} language="python" />
  </Fold>
{/if}
