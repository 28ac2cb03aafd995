// The validator is a service on the internet, so it stays off.
window.SwaggerUIBundle({ url: "/openapi.yaml", dom_id: "#docs", validatorUrl: null, defaultModelsExpandDepth: 0 });
