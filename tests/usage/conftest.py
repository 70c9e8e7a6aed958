from tests.support.capabilities import offer
from tests.support.gateway import clock, gateway

__all__ = ["clock", "gateway", "offer"]
