<!-- How well the secrets are kept. -->
<script lang="ts">
  import { followed } from "./live.svelte";
  import Notice from "../controls/Notice.svelte";

  const check = followed((api) => api.protection());
</script>

{#if check.value}
  {const { verdict, detail, remedy } = $derived(check.value)}
  <Notice tone={verdict === "ok" ? "safe" : verdict} text="Secrets: {detail}. {remedy ?? ''}" />
{/if}
