<!-- @component One reply of the model with its blocks, whether finished or under way. -->
<script lang="ts">
  import type { Block } from '../../src/engine/loop/sessions/step';
  import { duration } from '../../src/engine/loop/wording';
  import Code from './Code.svelte';
  import Fold from './Fold.svelte';
  import Prose from './Prose.svelte';

  interface Props {
    thinking: string;
    response: string;
    blocks: readonly Block[];
    running?: string | null;
  }

  const ICONS = { done: 'check', error: 'error', timeout: 'watch', cancelled: 'circle-slash' };

  let { thinking, response, blocks, running = null }: Props = $props();

  /** The first line that says what the code does. */
  function gist(code: string): string {
    const lines = code.slice(0, 2000).split('\n');
    return lines.find((line) => line.trim() && !/^(import|from) /.test(line)) ?? lines[0] ?? '';
  }
</script>

{#if thinking}<Fold icon="lightbulb" label="Thinking"><Prose text={thinking} /></Fold>{/if}
<Prose text={response} />
{#each blocks as { id, code, result, error, envelope } (id)}
  {const { status, started_at_ms, finished_at_ms } = $derived(envelope)}
  {const took = $derived(duration(finished_at_ms - started_at_ms))}
  <Fold
    icon={ICONS[status]}
    label={gist(code)}
    aside={status === 'done' ? took : `${status} · ${took}`}
    code
  >
    <Code text={code} language="python" />
    {#if result || error}<Code text={[result.trimEnd(), error].filter(Boolean).join('\n')} />{/if}
  </Fold>
{/each}
{#if running !== null}
  <Fold icon="loading" label={gist(running)} aside="running" code>
    <Code text={running} language="python" />
  </Fold>
{/if}
