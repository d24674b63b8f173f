<!-- @component One thing that the agent may do only if the user agrees. -->
<script lang="ts">
  import type { ApprovalVerdict, PendingApproval } from '../../src/engine/agents/chat/chat-view';
  import { APPROVAL_QUESTIONS } from '../../src/engine/built-in/wording';
  import { visible } from '../../src/engine/system/text';
  import Button from '../ui/Button.svelte';
  import Code from './Code.svelte';
  import { act, store } from './store.svelte';

  /** A click sooner than this was meant for the previous request. */
  const SEEN_MS = 500;
  const LOOKS = {
    shell: { yes: 'Run Once', no: 'Deny', language: '' },
    write: { yes: 'Allow', no: 'Deny', language: 'diff' },
    edit: { yes: 'Allow', no: 'Deny', language: 'diff' },
    tool: { yes: 'Allow', no: 'Deny', language: 'json' },
    trust: { yes: 'Allow', no: 'Deny', language: 'js' },
    undo: { yes: 'Undo Them Too', no: 'Keep Them', language: 'diff' },
  };

  let { approval, more }: { approval: PendingApproval; more: number } = $props();
  const { id, kind, subject, detail } = $derived(approval);
  const { yes, no, language } = $derived(LOOKS[kind]);
  const always = $derived(
    approval.always === undefined && kind === 'shell' ? 'Always Run This Command' : approval.always,
  );
  let disabled = $state(true);

  $effect(() => {
    const timer = setTimeout(() => (disabled = false), SEEN_MS);
    return () => clearTimeout(timer);
  });

  function answer(verdict: ApprovalVerdict, reason?: string): void {
    disabled = true;
    act({ do: 'approve', id, verdict, reason });
    if (reason) store.text = '';
  }
</script>

<section class="stack" role="alert">
  <p>
    <strong>{APPROVAL_QUESTIONS[kind]}</strong>
    {#if more > 0}<span class="muted">{more} more waiting</span>{/if}
  </p>
  <Code text={visible(subject)} language={kind === 'shell' ? 'bash' : ''} />
  {#if language && detail}<Code text={visible(detail)} {language} />{/if}
  <div class="inline wrap">
    <Button label={yes} primary {disabled} onclick={() => answer('once')} />
    {#if always}
      <Button label={always} {disabled} onclick={() => answer('always')} />
    {/if}
    <Button label={no} {disabled} onclick={() => answer('deny')} />
    {#if store.text.trim() && kind !== 'trust' && kind !== 'undo'}
      <Button label="Deny with My Message" {disabled} onclick={() => answer('deny', store.text)} />
    {/if}
  </div>
  {#if approval.alwaysScope}<p class="muted">{approval.alwaysScope}</p>{/if}
</section>

<style>
  section {
    gap: 6px;
    padding: 8px 10px 10px;
    border: 1px solid var(--vscode-inputValidation-warningBorder);
    border-radius: 6px;
  }
</style>
