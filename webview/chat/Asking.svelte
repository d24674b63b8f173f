<!-- @component What waits: an approval or a question for the user, and their messages for the model. -->
<script lang="ts">
  import type { Controls } from '../../src/engine/agents/built-in/chat-view';
  import type { Verdict } from '../../src/engine/loop/toolbox';
  import { APPROVAL_QUESTIONS, visible } from '../../src/engine/loop/wording';
  import Button from '../ui/Button.svelte';
  import Code from './Code.svelte';
  import { act, store } from './store.svelte';

  let { controls }: { controls: Controls } = $props();
  const { approvals, question, queued } = $derived(controls);
</script>

{#each approvals.slice(0, 1) as { id, kind, subject, detail } (id)}
  {const answer = (verdict: Verdict) => () => act({ do: 'approve', id, verdict })}
  <section role="alert">
    <p>
      <strong>{APPROVAL_QUESTIONS[kind]}</strong>
      {#if approvals.length > 1}<span class="muted">{approvals.length - 1} more waiting</span>{/if}
    </p>
    <Code text={visible(subject)} language={kind === 'shell' ? 'bash' : ''} />
    {#if kind !== 'shell'}<Code
        text={visible(detail)}
        language={kind === 'write' ? 'diff' : 'js'}
      />{/if}
    <div>
      <Button label={kind === 'shell' ? 'Run Once' : 'Allow'} primary onclick={answer('once')} />
      {#if kind === 'shell'}<Button
          label="Always Run This Command"
          onclick={answer('always')}
        />{/if}
      <Button label="Deny" onclick={answer('deny')} />
    </div>
  </section>
{/each}
{#if question && !store.isBusy}
  <div>
    {#each question.options as text, at (at)}
      <Button label={text} onclick={() => act({ do: 'send', text })} />
    {/each}
  </div>
{/if}
{#each queued as text, at (at)}<p class="muted clipped">Queued: {text}</p>{/each}

<style>
  section {
    display: grid;
    gap: 6px;
    padding: 8px 10px 10px;
    border: 1px solid var(--vscode-inputValidation-warningBorder);
    border-radius: 6px;
  }
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
</style>
