"""The solve-rate benchmark: small faulty repositories, each judged by a test that the model never sees."""
