"""Servers for the APIs that are neither Messages nor chat completions. They check the path, the key and the limits."""

import json

from tests.support.providers import ProviderServer, nodes, require


class ResponsesServer(ProviderServer):
    def images_in(self, body):
        return [node["image_url"].partition(",")[2] for node in nodes(body) if node.get("type") == "input_image"]

    def check(self, request):
        require(request.path.endswith("/v1/responses"), "no such path", 404)

    def answer_body(self, answer, tokens, request):
        text = {"type": "output_text", "text": answer.text, "annotations": []}
        output = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [text]}]
        for call_id, call in self.identified(answer.calls):
            output.append({
                "type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": call.name,
                "arguments": json.dumps(call.arguments),
            })  # fmt: skip
        return {
            "id": "resp_1", "object": "response", "created_at": 1, "status": "completed", "output": output,
            "model": request.body["model"], "parallel_tool_calls": True, "tool_choice": "auto", "tools": [],
            "usage": {
                "input_tokens": tokens.input, "output_tokens": tokens.output,
                "total_tokens": tokens.input + tokens.output, "input_tokens_details": {"cached_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": 0},
            },
        }  # fmt: skip


class GeminiServer(ProviderServer):
    def key_in(self, headers):
        return headers.get("x-goog-api-key")

    def images_in(self, body):
        found = [node["inlineData"]["data"] for node in nodes(body) if "inlineData" in node]
        return [data.replace("-", "+").replace("_", "/") for data in found]

    def check(self, request):
        require(request.path.endswith(":generateContent"), "no such path", 404)

    def answer_body(self, answer, tokens, request):
        calls = [{"functionCall": {"name": call.name, "args": call.arguments}} for call in answer.calls]
        parts = ([{"text": answer.text}] if answer.text else []) + calls
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": tokens.input, "candidatesTokenCount": tokens.output},
        }

    def error_body(self, error):
        return {"error": {"code": error.status, "message": error.message, "status": "UNKNOWN"}}


class BedrockServer(ProviderServer):
    def images_in(self, body):
        return [node["image"]["source"]["bytes"] for node in nodes(body["messages"]) if "image" in node]

    def check(self, request):
        require(request.path.endswith("/converse"), "no such path", 404)

    def answer_body(self, answer, tokens, request):
        content = [{"text": answer.text}] if answer.text else []
        for call_id, call in self.identified(answer.calls):
            content.append({"toolUse": {"toolUseId": call_id, "name": call.name, "input": call.arguments}})
        total = tokens.input + tokens.output
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": "tool_use" if answer.calls else "end_turn",
            "usage": {"inputTokens": tokens.input, "outputTokens": tokens.output, "totalTokens": total},
        }

    def error_body(self, error):
        return {"message": error.message}
