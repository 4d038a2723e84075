"""Model-written chat templates in the styles of several families, and tokenizers for them.

« and » stand where generation marks would.
"""

import json

from model_files import all_merges, byte_level, tokenizer_json
from wordspan.tokenizers.subword.byte_level import spelt

TEMPLATES = {
    "chatml": (
        "{% for m in messages %}{% if loop.first and m.role != 'system' %}"
        "{{ '<|start|>system\nBe brief.<|end|>\n' }}{% endif %}{{ '<|start|>' + m.role + '\n' }}"
        "{% if m.role == 'assistant' %}«{{ m.content + '<|end|>' }}»{% else %}"
        "{{ m.content + '<|end|>' }}{% endif %}{{ '\n' }}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|start|>assistant\n' }}{% endif %}"
    ),
    "llama": (
        "{{ bos_token }}{% for m in messages %}{{ '<|start|>' + m['role'] + '<|head|>\n\n' }}"
        "{% if m.role == 'assistant' %}«{{ m['content'] | trim + '<|end|>' }}»{% else %}"
        "{{ m['content'] | trim + '<|end|>' }}{% endif %}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|start|>assistant<|head|>\n\n' }}{% endif %}"
    ),
    "gemma": (
        "{{ bos_token }}{% set rules = messages[0].content + '\n\n' if messages[0].role == "
        "'system' else '' %}{% for m in messages if m.role != 'system' %}"
        "{% if m.role == 'assistant' %}{{ '<|start|>model\n' }}«{{ m.content | trim }}<|end|>»"
        "{% else %}{{ '<|start|>user\n' + (rules if loop.first else '') + m.content | trim }}"
        "<|end|>{% endif %}{{ '\n' }}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|start|>model\n' }}{% endif %}"
    ),
    "mistral": (
        "{{ bos_token }}{% for m in messages %}{% if m.role == 'assistant' %}"
        "«{{ ' ' + m.content + eos_token }}»{% elif m.role == 'user' or m.content %}"
        "{{ ' [INST] ' + m.content + ' [/INST]' }}{% endif %}{% endfor %}"
    ),
    "thinking": (
        "{% for m in messages %}{{ '<|start|>' + m.role + '\n' }}{% if m.role == 'assistant' %}«"
        "{% if loop.last and '</t>' not in m.content %}<t></t>{% endif %}"
        "{{ m.content if loop.last else m.content.split('</t>')[-1] }}"
        "{% for call in m.tool_calls or [] %}{{ call | tojson }}{% endfor %}<|end|>»{% else %}"
        "{{ m.content }}<|end|>{% endif %}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|start|>assistant\n' }}{% endif %}"
    ),
    "plain": (
        "{% for m in messages %}{{ '### ' + m.role + ': ' }}{% if m.role == 'assistant' %}"
        "«{{ m.content }}»{% else %}{{ m.content }}{% endif %}{{ '\n' }}{% endfor %}"
        "{% if add_generation_prompt %}{{ '### assistant: ' }}{% endif %}"
    ),
}
SPECIAL = ["<s>", "</s>", "<|start|>", "<|head|>", "<|end|>"]


def unmarked(name):
    return TEMPLATES[name].replace("«", "").replace("»", "")


def marked(name):
    return TEMPLATES[name].replace("«", "{% generation %}").replace("»", "{% endgeneration %}")


def model_text(**changes):
    """A byte-level model in which a line break merges with the next."""
    tokens = [spelt(bytes([n])) for n in range(256)] + ["ĊĊ", "Ġa", "ab", "Ġab"]
    ids = {token: number for number, token in enumerate(tokens)}
    added = [{"content": token, "special": True} for token in SPECIAL]
    model = {"type": "BPE", "vocab": ids, "merges": all_merges(ids, tokens)}
    text = tokenizer_json(model, pre_tokenizer=byte_level(), added=added, decoder=byte_level())
    return json.dumps(json.loads(text) | changes)
