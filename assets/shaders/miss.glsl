layout(location = 0) rayPayloadInEXT Hit hit;

void main() { hit.t = 0.0; }
